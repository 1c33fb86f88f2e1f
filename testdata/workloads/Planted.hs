-- Small programs with one problem planted in each, their cures, and healthy programs that look like them.
-- Needs the parallel and stm packages. Usage: Planted NAME +RTS -l
{-# LANGUAGE BangPatterns #-}
import Control.Concurrent
import Control.Concurrent.STM
import Control.Exception
import Control.Monad
import Control.Parallel
import Data.IORef
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import Debug.Trace
import GHC.Conc (labelThread)
import System.Environment
import System.Mem

fib :: Int -> Integer
fib n = if n < 2 then fromIntegral n else fib (n - 1) + fib (n - 2)

-- The seed keeps calls from being shared.
work :: Int -> Int -> IO ()
work n seed = void (evaluate (fib (n + min 0 seed)))
{-# NOINLINE work #-}

phase :: String -> IO a -> IO a
phase name = bracket_ (traceEventIO ("START " ++ name)) (traceEventIO ("STOP " ++ name))

spawn :: String -> IO () -> IO ThreadId
spawn name action = forkIO (myThreadId >>= (`labelThread` name) >> action)

-- Runs n labelled threads, spread over the capabilities, and waits for them.
team :: Int -> (Int -> IO ()) -> IO ()
team n action = do
  done <- newEmptyMVar
  forM_ [0 .. n - 1] $ \i -> forkOn i $ do
    myThreadId >>= (`labelThread` ("worker-" ++ show i))
    action i `finally` putMVar done ()
  replicateM_ n (takeMVar done)

-- The flusher does something slow now and then, and is given the means to do it inside the lock.
lock :: Int -> ((IO () -> IO ()) -> IO ()) -> IO ()
lock workers flush = do
  key <- newMVar ()
  _ <- spawn "flusher" $ forever $ do
    threadDelay 20000
    phase "flush" (flush (withMVar key . const))
  team workers $ \_ -> forM_ [1 .. 240 `div` workers] $ \i -> work 22 i >> withMVar key (const (work 12 i))

poll :: IO ()
poll = replicateM_ 20 (threadDelay 1000)

-- A server with little to do: its workers wait for jobs that come now and then.
pool :: IO Int -> (Int -> IO ()) -> IO ()
pool = poolEvery 8 (threadDelay 25000)

poolEvery :: Int -> IO () -> IO Int -> (Int -> IO ()) -> IO ()
poolEvery rounds pause receive send = do
  forM_ [1 .. 4 :: Int] $ \i -> spawn ("worker-" ++ show i) (forever (receive >>= work 24))
  forM_ [1 .. rounds] $ \i -> pause >> send i
  threadDelay 5000

-- Each thread starts the next and waits for it to finish, and the last one sleeps.
nested :: Int -> IO ()
nested 0 = threadDelay 30000
nested depth = team 1 (\_ -> nested (depth - 1)) >> work 22 depth

pipeline :: IO ()
pipeline = do
  [a, b] <- replicateM 2 newEmptyMVar
  _ <- spawn "parse" (forever (takeMVar a >>= \i -> work 19 i >> putMVar b i))
  _ <- spawn "store" (forever (takeMVar b >>= work 19))
  forM_ [1 .. 8] $ \i -> threadDelay 25000 >> putMVar a i

parFib :: Int -> Int -> Integer
parFib cutoff n
  | n <= cutoff = fib n
  | otherwise = let a = parFib cutoff (n - 1); b = parFib cutoff (n - 2) in a `par` (b `pseq` a + b)

churn :: Int -> IO ()
churn rounds = forM_ [1 .. rounds] $ \r ->
  evaluate (Map.size (foldl' (\m k -> Map.insert (k * 7919 `mod` 20011) r m) Map.empty [1 .. 20000 :: Int]))

-- Keeps n records alive in the given reference.
hoard :: IORef [Either Int Int] -> Int -> IO ()
hoard kept n = forM_ [1 .. n] $ \i -> do
  when (i `mod` 500 == 0) (work 18 i)
  modifyIORef' kept (let !x = Left i in (x :))

spin :: Int -> Int -> Int
spin 0 !acc = acc
spin n !acc = spin (n - 1) (acc * 31 + n)

shared :: Integer
shared = fib 34
{-# NOINLINE shared #-}

main :: IO ()
main = getArgs >>= \[name] -> case name of
  "lock" -> lock 4 ($ threadDelay 30000)
  "lock-cured" -> lock 4 (\locked -> threadDelay 30000 >> locked (pure ()))
  "lone-lock" -> lock 1 ($ threadDelay 30000)
  "polling-lock" -> lock 4 ($ poll)
  "polling-cured" -> lock 4 (\locked -> poll >> locked (pure ()))
  "quick-convoy" -> newMVar () >>= \key -> team 4 (\_ -> forM_ [1 .. 10] (\i -> work 18 i >> withMVar key (const (threadDelay 4000))))
  "polling-batches" -> newChan >>= \c -> poolEvery 8 poll (readChan c) (replicateM_ 8 . writeChan c)
  "quick-batches" -> newChan >>= \c -> poolEvery 30 (threadDelay 7000) (readChan c) (replicateM_ 4 . writeChan c)
  "convoy" -> newMVar () >>= \key -> team 4 (\_ -> forM_ [1 .. 3] (\i -> work 20 i >> withMVar key (const (threadDelay 20000))))
  "chan-batches" -> newChan >>= \c -> pool (readChan c) (replicateM_ 8 . writeChan c)
  "stm-batches" -> newTQueueIO >>= \q -> pool (atomically (readTQueue q)) (atomically . replicateM_ 8 . writeTQueue q)
  "joins" -> replicateM_ 4 (nested 3)
  "chan-pool" -> newChan >>= \c -> pool (readChan c) (writeChan c)
  "stm-pool" -> newTQueueIO >>= \q -> pool (atomically (readTQueue q)) (atomically . writeTQueue q)
  "pipeline" -> pipeline
  "sleepers" -> team 4 (\_ -> replicateM_ 4 (threadDelay 30000))
  "sequential" -> phase "load" (mapM_ (work 30) [1 .. 8]) >> team 2 (work 30)
  "parallel" -> team 2 (\_ -> mapM_ (work 30) [1 .. 5])
  "black-hole" -> team 4 (\_ -> void (evaluate shared))
  "tiny-sparks" -> phase "warm up" (work 28 0) >> phase "search" (void (evaluate (parFib 1 33)))
  "coarse-sparks" -> phase "warm up" (work 28 0) >> phase "search" (void (evaluate (parFib 19 33)))
  "fizzle" -> phase "sum" (void (evaluate (sum [let x = fib (15 + i `mod` 2) in x `par` x + 1 | i <- [1 .. 3000]])))
  "churn" -> churn 25
  "long-list" -> do
    let list = [1 .. 400000 :: Int]
    replicateM_ 12 (evaluate (length list) >> performMajorGC)
    void (evaluate (sum list))
  "spin" -> team 2 $ \i -> forM_ [1 .. 4] $ \k -> if i == 0 then void (evaluate (spin 40000000 k)) else work 29 k
  "leak" -> newIORef [] >>= \kept -> hoard kept 1500000 >> readIORef kept >>= void . evaluate . length
  "plateau" -> newIORef [] >>= \kept -> hoard kept 1000000 >> mapM_ (work 30) [1 .. 25] >> readIORef kept >>= void . evaluate . length
  "resize" -> forM_ [3, 1] $ \n -> work 27 n >> setNumCapabilities n >> team n (work 27)
  _ -> fail "no such program"
