{-# LANGUAGE InterruptibleFFI #-}
-- Does the unusual things that a scheduler has to log: bound threads, callbacks, kills, deadlocks, black holes,
-- finalisers, sparks and a changing number of capabilities. It exits while threads are still at work.
-- GHC 9.0 itself now and then fails on it.
-- Usage: Unruly ROUNDS +RTS -N4 -l
import Control.Concurrent
import Control.Exception
import Control.Monad
import Data.IORef
import Foreign (FunPtr)
import Foreign.C
import GHC.Conc
import System.Environment (getArgs)
import System.Mem (performGC)
import System.Timeout (timeout)

foreign import ccall safe "usleep" usleep :: CUInt -> IO CInt
foreign import ccall interruptible "usleep" nap :: CUInt -> IO CInt
foreign import ccall "wrapper" wrap :: IO () -> IO (FunPtr (IO ()))
foreign import ccall safe "dynamic" callBack :: FunPtr (IO ()) -> IO ()

fib :: Int -> Int
fib n
  | n < 2 = n
  | n < 12 = fib (n - 1) + fib (n - 2)
  | otherwise = let a = fib (n - 1); b = fib (n - 2) in a `par` b `pseq` a + b

work :: Int -> IO ()
work n = void (evaluate (length (show [1 .. n])))

together :: (IO () -> IO ThreadId) -> [IO ()] -> IO ()
together fork actions = do
  done <- newEmptyMVar
  forM_ actions $ \action -> fork (action `finally` putMVar done ())
  forM_ actions $ \_ -> takeMVar done

main :: IO ()
main = do
  [rounds] <- map read <$> getArgs
  capabilities <- getNumCapabilities
  let forkBound = if rtsSupportsBoundThreads then forkOS else forkIO
  forM_ [1 .. rounds :: Int] $ \r -> do
    together forkBound (replicate 4 (replicateM_ 5 (work 2000 >> usleep 20 >> yield)))
    inner <- wrap (work 500 >> yield)
    outer <- wrap (callBack inner >> threadDelay 50)
    together forkIO (replicate 3 (callBack outer))
    victims <- mapM forkIO [forever (work r >> yield), void (nap 2000), threadDelay 1000000, mask_ (work 20000)]
    together forkIO [killThread victim | victim <- victims ++ victims]
    let shared = length (show [r .. 30000])
    together (forkOn r) [void (evaluate shared)]
    together forkIO (replicate 4 (void (evaluate (fib (17 + r `mod` 3)))))
    flag <- newTVarIO False
    together forkIO (atomically (writeTVar flag True) : replicate 4 (atomically (readTVar flag >>= (`unless` retry))))
    _ <- forkIO (newEmptyMVar >>= takeMVar)
    _ <- newIORef r >>= (`mkWeakIORef` work 100)
    _ <- timeout 100 (work 20000)
    when (r `mod` 2 == 0) performGC
    when rtsSupportsBoundThreads $ do
      bound <- replicateM 3 (forkOS (replicateM_ 20 (work 1000 >> usleep 10 >> yield)))
      setNumCapabilities (1 + r `mod` (capabilities + 2))
      mapM_ killThread (take 1 bound)
  mapM_ forkIO [forever (work rounds >> yield), forever (usleep 100 >> yield), threadDelay 10000000]
  void (forkBound (forever (threadDelay 100)))
  threadDelay 500
