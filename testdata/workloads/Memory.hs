-- Faults of memory and collection, and healthy programs that look like them. The argument says which.
import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad
import qualified Data.ByteString as Bytes
import qualified Data.IntMap.Strict as Map
import Foreign.C
import GHC.Conc (labelThread)
import System.Environment
import System.Mem

foreign import ccall unsafe "usleep" query :: CUInt -> IO CInt

-- Work that allocates and keeps nothing.
work :: Int -> IO ()
work units = forM_ [1 .. units * 1000] (evaluate . length . show)

-- A service that adds to its table with each request, and then waits for the next.
serve :: (Int -> Int) -> IO (Map.IntMap [Int])
serve key = foldM request Map.empty [1 .. 150]
  where
    request table n = do
      let entry = [n .. n + 10000]
      _ <- evaluate (sum entry)
      threadDelay 8000
      pure $! Map.insert (key n) entry table

-- Keeps so much alive during a rest that the idle collection takes long.
hoard :: IO () -> IO ()
hoard rest = do
  let kept = [1 .. 3000000 :: Int]
  print (length kept)
  rest
  print (sum kept)

main :: IO ()
main = do
  [name] <- getArgs
  case name of
    "kept-keys" -> do
      keys <- forM [1 .. 12000] $ \n -> do
        fields <- forM [1 .. 20] (evaluate . Bytes.replicate 200 . (+ fromIntegral (n :: Int)))
        evaluate (head fields)
      work 500 >> print (sum (map Bytes.length keys))
    "kept-buffers" -> do
      buffers <- forM [1 .. 6000 :: Int] (evaluate . Bytes.replicate 4096 . fromIntegral)
      work 2000 >> print (sum (map Bytes.length buffers))
    "leak-then-idle" -> serve id >>= \table -> threadDelay 5000000 >> print (Map.size table)
    "full-cache" -> serve (`mod` 50) >>= print . Map.size
    "short-calls" -> do
      _ <- forkOn 1 $ myThreadId >>= (`labelThread` "driver") >> forever (threadDelay 5000 >> query 25000)
      done <- newEmptyMVar
      _ <- forkOn 0 (work 3000 >> putMVar done ())
      takeMVar done
    "naps" -> work 200 >> replicateM_ 2 (threadDelay 600000) >> performGC >> performMinorGC
    "long-nap" -> hoard (threadDelay 1500000)
    "restless-nap" -> hoard (threadDelay 350000 >> threadDelay 100000)
    _ -> fail "no such program"
