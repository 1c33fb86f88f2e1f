-- What the trial's Haskell programs share: plain work, threads and timed requests.
module Work (module Control.Concurrent, module Control.Monad, module Work) where

import Control.Concurrent
import Control.Exception (evaluate, finally)
import Control.Monad
import Data.Bits (shiftR, xor)
import Debug.Trace (traceEventIO)
import GHC.Clock (getMonotonicTime)
import GHC.Conc (labelThread)

-- A loop that allocates nothing, so the runtime cannot interrupt it. A million steps take about 2 ms.
spin :: Int -> Int -> Int
spin 0 h = h
spin n h = h `seq` spin (n - 1) ((h `xor` shiftR h 7) * 31 + n)
{-# NOINLINE spin #-}

-- Ordinary work that allocates a little and keeps nothing. Ten units take about a millisecond.
crunch :: Int -> IO ()
crunch units = forM_ [1 .. units * 20] $ \i -> evaluate (length (show (spin 2500 i)))
{-# NOINLINE crunch #-}

sleep :: Int -> IO ()
sleep ms = threadDelay (ms * 1000)

label :: String -> IO ()
label name = myThreadId >>= (`labelThread` name)

-- Starts a thread with the given fork, and returns the action that waits for its end.
start :: (IO () -> IO ThreadId) -> IO () -> IO (IO ())
start fork action = do
  done <- newEmptyMVar
  _ <- fork (action `finally` putMVar done ())
  pure (takeMVar done)

together :: [IO ()] -> IO ()
together actions = mapM (start forkIO) actions >>= sequence_

-- Prints how long the action took, if that was long: the program's own word that a plant took.
timed :: IO () -> IO ()
timed action = do
  before <- getMonotonicTime
  action
  after <- getMonotonicTime
  when (after - before > 0.2) $ putStrLn ("slow: " ++ show (round ((after - before) * 1000) :: Int) ++ " ms")

-- A timed action that is also a span in the eventlog.
request :: String -> Int -> IO () -> IO ()
request name n action = do
  traceEventIO (unwords ["START", show n, name])
  timed action
  traceEventIO (unwords ["STOP", show n, name])

-- Tells the trial, but not the eventlog, which unlabelled thread is at fault.
confess :: IO ()
confess = myThreadId >>= \me -> putStrLn ("culprit " ++ show me)
